"""Ways to turn several versions of a document into one."""
