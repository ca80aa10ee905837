// Proves that the password is right and the database exists.
RETURN 1
