"""spark-submit jobs/compare.py ..., with the options of `annocomb compare`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("compare")
