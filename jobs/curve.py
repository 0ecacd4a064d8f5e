"""spark-submit jobs/curve.py ..., with the options of `annocomb curve`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("curve")
