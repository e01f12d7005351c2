"""One table: takes commands and shoe reads in order, commits them, and publishes the view."""
