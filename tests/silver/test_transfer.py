import pytest

from annocomb.corpus.annotations import Annotations
from annocomb.corpus.document import from_batch, to_batch
from annocomb.learn.features import extract
from annocomb.learn.model import Model
from annocomb.learn.taggers import Tagger
from annocomb.measures.resampling import f1_of
from annocomb.measures.scoring import score_entities
from annocomb.silver.leakage import sentence_keys, without_sentences
from annocomb.silver.text import Text
from annocomb.silver.transfer import transfer
from annocomb.silver.type_names import matching_types
from tests.silver.generated import complete, patchy
from tests.silver.marking import marked, shown
from tests.support import in_parts


def f1_on_new_text(model):
    test = to_batch(complete(60, seed=2))
    return f1_of(score_entities(model.tag(test), Annotations.of(test)).total())


def test_patchy_silver_helps_a_little_gold_and_partitions_change_nothing():
    gold, silver = to_batch(complete(2, seed=1)), patchy(complete(200), 0.6)
    alone = Model(Tagger().fit(extract(gold), Annotations.of(gold)))
    whole, divided = (Model(*transfer(gold, Annotations.of(gold), in_parts(silver, parts))) for parts in (1, 3))
    assert f1_on_new_text(whole) > f1_on_new_text(alone) + 0.05
    assert f1_on_new_text(whole) == f1_on_new_text(divided)


@pytest.mark.parametrize("versions", [(), marked("<Drug:x>").versions])
def test_silver_without_the_golds_types_serves_as_plain_text(versions):
    gold, silver = to_batch(complete(20, seed=1)), [document._replace(versions=versions) for document in complete(40)]
    model = Model(*transfer(gold, Annotations.of(gold), in_parts(silver)))
    assert model.tagger.types == ("Gene",)
    assert f1_on_new_text(model) > 0.7


def test_held_out_sentences_leave_the_silver_however_they_are_spaced():
    keys = sentence_keys(Text(to_batch([marked("THE IL - 2 level rose ."), marked("...")])))
    silver = [marked("<p53> fell. The <IL-2> level rose. So did <Ras>.", "a"), marked("...", "b")]
    assert sorted(map(shown, from_batch(without_sentences(to_batch(silver), keys)))) == [
        "...",
        "<p53> fell. So did <Ras>.",
    ]


def test_types_match_by_name_then_by_being_genes():
    assert matching_types(["PRGE", "disease", "Drug"], ["GENE", "Disease"]) == {"PRGE": "GENE", "disease": "Disease"}
    assert matching_types(["PRGE", "gene"], ["Gene", "Protein"]) == {"gene": "Gene"}
