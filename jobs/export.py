"""spark-submit jobs/export.py ..., with the options of `annocomb export`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("export")
