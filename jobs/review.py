"""spark-submit jobs/review.py ..., with the options of `annocomb review`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("review")
