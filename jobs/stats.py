"""spark-submit jobs/stats.py ..., with the options of `annocomb stats`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("stats")
