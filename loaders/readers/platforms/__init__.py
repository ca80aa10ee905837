"""What each platform's export looks like, declared as fields, and the one reader of such declarations.

To add a platform whose export is JSON or XML, write a `Platform` like `chats.MATTERMOST`: the marks that show it, where
its messages and replies lie, and the path to each field (see message.py). Add it to its module's `PLATFORMS`, and a
sample to tests/loaders/readers/test_platforms.py.
"""
