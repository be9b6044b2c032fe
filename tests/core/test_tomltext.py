import pytest

from fragreel.core.errors import InputError
from fragreel.core.tomltext import parse_toml


@pytest.mark.parametrize(
    "text",
    [
        'name = "a"\non = true\nat = [-1, 2]',
        "name = \u201ca\u201d\non = True\nat\u00a0= [\u22121, 2]",
        "```toml\nname = \u2018a\u2019\non = TRUE # yes\nat = [-1, 2]\n```\n",
    ],
)
def test_typed_and_pasted_forms_read_as_the_clean_one(text):
    assert parse_toml(text, "a.toml") == {"name": "a", "on": True, "at": [-1, 2]}


def test_curly_quotes_inside_a_sound_text_are_kept_while_another_line_is_mended():
    assert parse_toml('a = "Bo\u2019s"\nb = ["c", \u201cd\u201d]', "a.toml") == {"a": "Bo\u2019s", "b": ["c", "d"]}


def test_a_mistake_is_placed_and_explained():
    with pytest.raises(InputError, match=r"a\.toml:3:8: .*Text goes in quotes"):
        parse_toml("```\non = True\nname = chase\n```", "a.toml")
