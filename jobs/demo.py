"""spark-submit jobs/demo.py ..., with the options of `annocomb demo`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("demo")
