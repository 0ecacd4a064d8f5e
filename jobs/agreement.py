"""spark-submit jobs/agreement.py ..., with the options of `annocomb agreement`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("agreement")
