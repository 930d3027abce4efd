"""The harvest: a job for each repository, and a coordinator that runs them and writes the database."""
