// Drop a constraint of graph format 1, by which an analyst's copy of a node could stand in the way of a new one.
DROP CONSTRAINT termweave_<<label>>_<<key>>_unique IF EXISTS
