import pytest

from graphsum import InputError
from graphsum.datasets import Preprocessing
from graphsum.graph.graph import SYNTAX
from graphsum.source.code_graphs import code_graph

# Each has the same identifiers and strings, all of which start with `zz`, and the number 7.
SAMPLES = {
    "python": 'def zzRun(zzItem):\n    return zzItem.zzSize + len(f"zzA {zzItem} zzB\\n", zzKey=7)',
    "java": "ZzType zzRun(int zzItem) { return zzItem.zzSize + zzCall(\"zzA\\n zzB\", 'z', 7); }",
    "javascript": "function zzRun({zzKey}) { zzLabel: return {zzKey, a: `zzA ${zzKey.zzSize}`, b: /zzB/, c: 7}; }",
    "typescript": "function zzRun(zzItem: ZzType) { return zzItem.zzSize + 'zzA' + 7; }",
    "go": "func zzRun(zzItem zzPkg.ZzType) { zzLabel: zzItem.zzSize = zzCall(\"zzA\", `zzB`, 'z', 7) }",
    "ruby": 'def zzRun(zzItem)\n  @zzA = $zzB + @@zzC + ZzType.zzCall(:zzD, "zzE #{zzItem}", zzKey: 7)\nend',
    "php": "function zzRun($zzItem) { return $zzItem->zzSize . \"zzA $zzItem\" . 'zzB' . ZzType::zzCall(7); }",
    "rust": 'fn zzRun(zzItem: ZzType) { zzCall!("zzA", r#"zzB"#, \'z\'); zzItem.zzSize = 7; }',
    "c": "#define zzMax zzOther\nint zzRun(struct zzType zzItem) { return zzItem.zzSize + zzCall(\"zzA\", 'z', 7); }",
    "cpp": 'int zzRun(zzSpace::zzType zzItem) { return zzItem.zzSize + zzCall(R"(zzA)", 7); }',
    "csharp": 'int zzRun(ZzType zzItem) { return zzItem.zzSize + zzCall($"zzA {zzItem}", @"zzB", \'z\', 7); }',
}


def read(code, language="python", qualified_name="", **settings):
    graph = code_graph(code, language, "raise")
    graph.qualified_name = qualified_name or graph.qualified_name
    return Preprocessing(**settings).apply(graph)


def leaves(graph):
    return [token for token, kind in zip(graph.node_token, graph.node_kind, strict=True) if kind != SYNTAX]


@pytest.mark.parametrize("language", SAMPLES)
def test_no_identifier_or_string_is_left(language):
    graph = read(SAMPLES[language], language, "ZzOuter.zzRun", hide=["identifiers", "strings"], enclosing_name=True)
    assert set(leaves(graph)) - {"int"} == {"ID", "STR", "7"}
    assert graph.qualified_name == "ZzOuter.zzRun"  # which `summarize` prints


def test_each_kind_is_hidden_alone():
    assert leaves(read('print("a b", 1)', hide="strings")) == ["print", "STR", "1"]
    assert leaves(read('print("a b", 1)', hide="identifiers")) == ["ID", "a", "b", "1"]


@pytest.mark.parametrize("name", ["size", "count_all_items"])
def test_a_tree_is_the_same_whatever_its_function_is_named(name):
    code = '@{0}.setter\ndef {0}(self):\n    log("in {0}:", resize)\n    return super().{0}() + {0}(self)'
    settings = {"hide": "function-name", "enclosing_name": True, "relations": ["next-token"]}
    graph = read(code.format(name), qualified_name=f"{name}.{name}", **settings)
    other = read(code.format("g"), qualified_name="g.g", **settings)
    assert leaves(graph) == "f setter f self log in f resize super f f self f".split()
    assert (graph.node_token, graph.whole_token) == (other.node_token, other.whole_token)
    assert Preprocessing(**settings).apply(graph).node_token == graph.node_token


def test_local_names_are_hidden_once_they_are_related():
    graph = read("def g(a, b_c):\n    return len(a.b_c, a=b_c)", hide="local-names", relations=["same-name"])
    assert leaves(graph) == "g VAR VAR len VAR b c a VAR".split()
    assert graph.fields["same_name_index"].value.shape == (2, 2)


def test_split_names_are_refused():
    with pytest.raises(InputError, match="once they are split"):
        Preprocessing(hide="function-name").apply(read("def count_items(): pass"))


def test_the_text_is_kept_only_for_a_backbone_and_never_beside_what_is_hidden():
    code = SAMPLES["python"]
    assert read(code, source_code=True).fields["source_code"].value == code
    assert "source_code" not in read(code).fields
    assert "source_code" not in read(code, source_code=True, hide="function-name").fields
