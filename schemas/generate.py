"""Write the schemas in this folder from the definitions in the package: python schemas/generate.py"""

import json
from pathlib import Path

import click
import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema

from annocomb.cli.job import Listed
from annocomb.cli.settings import parameters_by_key, takes_list
from annocomb.cli.study_file import KEYS, NAME, SET_BY_THE_RUN, STEP_JOBS
from annocomb.corpus.schema import CORPUS, FORMAT_VERSION, MEANINGS, RECORDS, REQUIRED_COLUMNS
from annocomb.steps.result import RESULT_FORMAT

DRAFT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
TEXT, INTEGER = {"type": "string"}, {"type": "integer"}
SCORE = {"type": ["number", "null"], "minimum": 0, "maximum": 1, "description": "A fraction; null if undefined."}


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def list_of(element):
    return {"type": "array", "items": element}


def arrow_type(kind):
    if pa.types.is_struct(kind):
        return {"$ref": f"#/$defs/{next(name for name, known in RECORDS.items() if known == kind)}"}
    if pa.types.is_map(kind):
        return {"type": ["object", "null"], "additionalProperties": TEXT}
    if pa.types.is_list(kind):
        return {"type": ["array", "null"], "items": arrow_type(kind.value_type)}
    plain = {"string": "string", "int32": "integer", "float": "number", "bool": "boolean"}[str(kind)]
    return {"type": [plain, "null"], "format": str(kind)}


def corpus():
    records = {
        name: {
            "type": "object",
            "properties": {f.name: arrow_type(f.type) | {"description": MEANINGS[name][f.name]} for f in kind},
        }
        for name, kind in RECORDS.items()
    }
    document = records.pop("document") | {"required": list(REQUIRED_COLUMNS)}
    return DRAFT | {"title": f"A row of an annocomb corpus, format {FORMAT_VERSION}", **document, "$defs": records}


def result():
    scores = {"precision": SCORE, "recall": SCORE, "f1": SCORE}
    scored = {"tp": INTEGER, "fp": INTEGER, "fn": INTEGER, **scores}
    agreed = record(matched=INTEGER, total=INTEGER, f1=SCORE)
    contest = {"task": {"enum": ["entities", "relations"]}, "split": TEXT}
    bounds = {"low": {"type": ["number", "null"]}, "high": {"type": ["number", "null"]}}
    jobs = {
        "stats": record(documents=INTEGER, versions=INTEGER, entities=INTEGER, relations=INTEGER),
        "agreement": record(entities=agreed, relations=agreed, combined=agreed),
        "score": record(entities=record(**scored), relations=record(**scored)),
        "compare": record(
            results=list_of(record(**contest, method=TEXT, **scores)), friedman=list_of(record(**contest, p=SCORE))
        ),
        "curve": record(
            points=list_of(record(task=TEXT, curve=TEXT, amount={"type": "number"}, f1=SCORE, **bounds)),
            gains=list_of(record(task=TEXT, arm=TEXT, gain={"type": "number"}, p=SCORE, **bounds)),
            budget=list_of(record(task=TEXT, plan=TEXT, share_new=SCORE, gain={"type": "number"}, **bounds)),
        ),
        "silver": record(results=list_of(record(name=TEXT, **scored))),
        "run": record(
            report=TEXT, steps=list_of(record(step=TEXT, job=TEXT, skipped={"type": "boolean"}, result={"$ref": "#"}))
        ),
    }
    common = record(format_version={"const": RESULT_FORMAT}, answers=list_of(TEXT), notes=list_of(TEXT))
    about = "What --json prints and result.json holds. $defs has each job's own keys; there may be more."
    return DRAFT | {"title": "An annocomb result", "description": about, **common, "$defs": jobs}


def setting(parameter):
    kind = parameter.type.element if isinstance(parameter.type, Listed) else parameter.type
    plain = {click.types.IntParamType: "integer", click.types.FloatParamType: "number", type(click.BOOL): "boolean"}
    # Text is allowed everywhere, since it may be a ${name}.
    value = {"type": [*(name for base, name in plain.items() if isinstance(kind, base)), "string"]}
    if takes_list(parameter):
        value = {"anyOf": [value, list_of(value), *([{"type": "object"}] if "=" in (parameter.metavar or "") else [])]}
    return value | {"description": getattr(parameter, "help", None) or "A path or URI, relative to the study file."}


def study():
    jobs = {
        name: {
            "type": "object",
            "description": job.summary,
            "properties": {"job": {"const": name}}
            | {key: setting(p) for key, p in parameters_by_key(job).items() if key not in SET_BY_THE_RUN},
            "additionalProperties": False,
        }
        for name, job in STEP_JOBS.items()
    }
    kinds = {str: "string", int: "integer", dict: "object"}
    keys = {key: {"type": kinds[kind], "description": meaning} for key, (kind, meaning) in KEYS.items()}
    named = {"oneOf": [{"$ref": f"#/$defs/{name}", "required": ["job"]} for name in jobs]}
    keys["inputs"] |= {"additionalProperties": TEXT}
    keys["steps"] |= {
        "propertyNames": {"pattern": f"^{NAME}$"},
        "properties": {name: {"anyOf": [{"$ref": f"#/$defs/{name}"}, {"$ref": "#/$defs/step"}]} for name in jobs},
        "additionalProperties": {"$ref": "#/$defs/step"},
    }
    whole = {"type": "object", "properties": keys, "required": ["steps"], "additionalProperties": False}
    return DRAFT | {"title": "An annocomb study file", **whole, "$defs": {"step": named, **jobs}}


def contents():
    schemas = {f"{make.__name__}.json": json.dumps(make(), indent=1) for make in (corpus, result, study)}
    columns = (f"{field.name} {field.dataType.simpleString()}" for field in from_arrow_schema(CORPUS))
    return {name: text + "\n" for name, text in (schemas | {"corpus.ddl": ",\n".join(columns)}).items()}


if __name__ == "__main__":
    for file_name, content in contents().items():
        Path(__file__).with_name(file_name).write_text(content, encoding="utf-8")
