"""spark-submit jobs/silver.py ..., with the options of `annocomb silver`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("silver")
