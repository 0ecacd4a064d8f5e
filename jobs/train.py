"""spark-submit jobs/train.py ..., with the options of `annocomb train`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("train")
