"""The command line: the list of jobs, their options and printing."""
