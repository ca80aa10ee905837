from analysis.conftest import built, copy, on_neo4j, run, workspace  # noqa: F401 (fixtures)
