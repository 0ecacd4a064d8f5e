"""spark-submit jobs/tag.py ..., with the options of `annocomb tag`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("tag")
