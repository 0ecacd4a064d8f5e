"""spark-submit jobs/combine.py ..., with the options of `annocomb combine`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("combine")
