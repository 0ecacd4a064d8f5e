"""spark-submit jobs/run.py ..., with the options of `annocomb run`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("run")
