"""spark-submit jobs/purify.py ..., with the options of `annocomb purify`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("purify")
