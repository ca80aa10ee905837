from hypothesis import settings

pytest_plugins = ["neo4j_fixtures"]

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")
