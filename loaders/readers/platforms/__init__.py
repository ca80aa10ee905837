"""What each platform's export looks like, declared as fields, and the one reader of such declarations."""
