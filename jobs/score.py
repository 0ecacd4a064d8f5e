"""spark-submit jobs/score.py ..., with the options of `annocomb score`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("score")
