"""spark-submit jobs/condense.py ..., with the options of `annocomb condense`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("condense")
