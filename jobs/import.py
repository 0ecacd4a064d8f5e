"""spark-submit jobs/import.py ..., with the options of `annocomb import`."""

from annocomb.cli.main import submit

if __name__ == "__main__":
    submit("import")
