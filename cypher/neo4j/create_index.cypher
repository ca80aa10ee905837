// An index for looking nodes up by one property.
CREATE INDEX termweave_<<label>>_<<property>> IF NOT EXISTS FOR (n:<<label>>) ON (n.<<property>>)
