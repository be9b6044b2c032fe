"""The TextMate grammar stays in step with the language, and is shipped whole."""

import json
import plistlib
import re
import tomllib
import zipfile
from pathlib import Path, PurePath

import pytest
from command import fragreel
from lxml import etree

from fragreel.matcher.compile.body import MARKS, OPERATORS
from fragreel.matcher.compile.expressions import FUNCTION_WORDS
from fragreel.matcher.compile.library import DECLARATIONS, SUFFIXES, pattern_files
from fragreel.matcher.compile.patterns import PROPERTIES
from fragreel.matcher.language import syntax
from fragreel.matcher.language.world import MODE
from fragreel.matcher.tools import editors
from fragreel.services.pipeline.library import BUILT_IN

GRAMMAR = json.loads((editors.SOURCES / editors.GRAMMAR).read_text(encoding="utf-8"))
RULES = GRAMMAR["repository"]
FUNCTIONS = [word for word in (*FUNCTION_WORDS, MODE) if word[0].isalpha()]


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (RULES["declaration"]["match"], DECLARATIONS),
        (RULES["operator"]["match"], OPERATORS),
        (RULES["function"]["match"], FUNCTIONS),
        (RULES["placeholder"]["begin"], FUNCTIONS),
        (RULES["property"]["match"], [*PROPERTIES, "bad", "bad-dfa", "good", "good-dfa"]),
        (RULES["mark"]["match"], MARKS),
    ],
    ids=["declarations", "operators", "functions", "functions in braces", "properties", "marks"],
)
def test_it_lists_just_the_words_of_the_language(expression, words):
    assert set(re.search(r"\(\?i:(.*?)\)", expression)[1].replace("[-_]", "-").split("|")) == set(words)


def test_the_first_rule_that_fits_each_atom_of_the_library_takes_it_whole_and_as_what_it_is():
    rules = {"VARIABLE": {"variable"}, "KEYWORD": {"field", "property"}, "MARK": {"mark"}, "NUMBER": {"number"}}
    rules["WORD"] = {"word", "sign"}
    order = [name for one in GRAMMAR["patterns"] if "match" in RULES[name := one["include"][1:]]]
    text = "".join(path.read_text(encoding="utf-8") for path in pattern_files([BUILT_IN])) + "(+Caption -.5 :Near_Miss)"
    atoms = {(token.type, str(token)) for token in syntax._parser().lex(text) if token.type in rules}
    for kind, atom in atoms:
        name, found = next((name, found) for name in order if (found := re.match(RULES[name]["match"], f"{atom} ")))
        assert (name in rules[kind], found[0]) == (True, atom)
    assert {kind for kind, _ in atoms} == rules.keys()


def test_copy_writes_an_extension_that_holds_what_it_names_and_a_bundle_of_the_same_grammar(tmp_path):
    assert fragreel("copy", tmp_path).status == 0
    with zipfile.ZipFile(tmp_path / "editors/fragreel.vsix") as vsix:
        asset = etree.fromstring(vsix.read("extension.vsixmanifest")).find(".//{*}Asset")
        offered = json.loads(vsix.read(asset.get("Path")))["contributes"]
        (language,), (grammar,) = offered["languages"], offered["grammars"]
        assert json.loads(vsix.read(f"extension/{grammar['path'][2:]}")) == GRAMMAR
        assert json.loads(vsix.read(f"extension/{language['configuration'][2:]}"))["comments"] == {"lineComment": "#"}
    assert (grammar["scopeName"], grammar["language"]) == (GRAMMAR["scopeName"], language["id"])
    assert tuple(language["extensions"]) == SUFFIXES
    assert plistlib.loads((tmp_path / "editors/Fragreel.tmbundle/Syntaxes/Fragreel.tmLanguage").read_bytes()) == GRAMMAR


def test_an_installed_package_has_the_grammar():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8"))
    shipped = project["tool"]["setuptools"]["package-data"]["*"]
    assert any(PurePath("textmate", editors.GRAMMAR).match(glob) for glob in shipped)
