// A uniqueness constraint. Nodes that lack one of the properties, as analysts' own do, are not bound by it.
CREATE CONSTRAINT termweave_<<name>> IF NOT EXISTS FOR (n:<<label>>) REQUIRE (<<properties>>) IS UNIQUE
