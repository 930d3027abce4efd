"""pipenv projects of a commit's era, shared by all repositories with the same needs."""
