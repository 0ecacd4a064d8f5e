"""The study of Chowdhury and Lavelli (2011): what a silver corpus is worth, alone and beside gold."""
