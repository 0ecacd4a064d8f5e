"""spark-submit jobs/generate.py ..., with the options of `annocomb generate`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("generate")
