"""Which comment documents a function."""

import pytest

from graphsum.source.functions import Source
from graphsum.source.languages import language_named

DOC = "Reads a table from disk."
FILES = {
    "c": "#include <a.h>\n\n{}\nint load(int x) {{ return x; }}\n",
    "cpp": "struct K {{\n{}\nint load(int x) {{ return x; }}\n}};\n",
    "csharp": "class K {{\n{}\nint load(int x) {{ return x; }}\n}}\n",
    "go": "package p\n\n{}\nfunc load(x int) int {{ return x }}\n",
    "java": "class K {{\n{}\nint load(int x) {{ return x; }}\n}}\n",
    "javascript": "'use strict';\n\n{}\nfunction load(x) {{ return x; }}\n",
    "php": "<?php\nclass K {{\n{}\nfunction load($x) {{ return $x; }}\n}}\n",
    "python": 'def load(x):\n    """{}"""\n    return x\n',
    "ruby": "require 'a'\n\n{}\ndef load(x)\n  x\nend\n",
    "rust": "use a::b;\n\n{}\nfn load(x: i32) -> i32 {{ x }}\n",
    "typescript": "class K {{\n{}\nload(x: number) {{ return x; }}\n}}\n",
}


def documentation(language, source):
    functions = Source(source.replace("DOC", DOC), language_named(language)).functions()
    return [tuple(function.documentation) for function in functions]


def rows(table):
    return [(language, text) for language, texts in table.items() for text in texts]


DOCUMENTED = {
    "c": [
        "/** DOC */\n#ifdef X\nstatic\n#endif /* X */",
        "/** DOC */\n#if A && \\\n    B\n#endif",
        "/**\n * load() - DOC\n * @file: the file\n */",
        "//--\n// DOC",
        "/** DOC */\n#pragma GCC diagnostic push",
        "/*! DOC */\n",
        "//! DOC\n",
        "/// DOC\n// NOLINTNEXTLINE(a)\n// A remark.",
        "/* DOC */\n/* coverity[leak] */",
        "/* DOC */\n/* static */",
        "/**\n * load() - DOC\n * @x: the slot\n */",
        "/**\n * load: (skip)\n * @x: (in): the slot,\n *   or zero\n *\n * DOC\n *\n * Returns: it\n */",
        "/*\n * load --\n *\n *\tDOC\n */",
        "/*\n * old_name\n *\t\tDOC\n */",
        "/*\n * int load(int x)\n *\n * DOC\n */",
        "/*\n * Function: load\n * ----------\n * DOC\n */",
        "/*\n** DOC\n*/",
        "/*-------------\n * DOC\n *-------------\n */",
        "/**\n * @fn int load(int x)\n * DOC\n */",
        "/**\n * @param x the slot\n * @brief DOC\n */",
        "/** Long text first.\n * \\brief DOC */",
        "// ---- Tables ----\n// DOC",
        "/*************/\n/* Reads a table */\n/* from disk.    */\n/*************/",
        "/* DOC */\nint load(int);\nstatic int count;\n",
        "/** DOC */\nint load();\nint other(void);\n",
        "int load(int); /**< DOC */\n",
        "// int old(int x);\n// DOC",
    ],
    "cpp": [
        "/// DOC\ntemplate <class T>",
        "template <class T>\n/// DOC",
        "/// DOC\n[[nodiscard]]",
        "int n; // Rows.\n// DOC",
    ],
    "csharp": [
        "/// <summary>DOC</summary>\n#region Tables\n#nullable enable",
        "/// <summary>DOC</summary>\n\n// ReSharper disable once A\n[Pure]",
        "/// <summary>DOC</summary>\n#if A\n[One]\n#else\n[Two(\n1)]\n#endif",
        "/// <remarks>Slow.</remarks>\n/// <summary>\n/// DOC\n/// </summary>",
        "/** <summary>DOC</summary> */",
        "/// DOC",
        "/// <summary>DOC</summary>\n\n// A remark.\n/// <returns>It.</returns>",
    ],
    "go": [
        "// DOC\n//\n//go:noinline",
        "//nolint:all\n// DOC",
        "// DOC\n// +kubebuilder:rbac:groups=a",
        "// TODO(a): cache this once the\n// importer is gone.\n//\n// DOC",
        "/*\nDOC\n*/",
    ],
    "java": [
        "@Override\n/** DOC */",
        "/** DOC */\n@A // why\n@B",
        "/** DOC */\n\n// A remark.",
        "/** {@summary DOC} More */",
    ],
    "javascript": [
        "/** DOC */\n/* istanbul ignore next */",
        "// DOC\n// eslint-disable-next-line a",
        "// DOC\n/* c8 ignore next */",
        "/** DOC */\n/*#__NO_SIDE_EFFECTS__*/",
        "/** DOC */\n/** @typedef {number} Slot */",
        "/**\n * @private\n * DOC\n */",
        "/**\n * Long text first.\n * @summary DOC\n */",
        "// TODO: cache\n// DOC",
    ],
    "php": [
        "/** DOC */\n#[Pure]",
        "#[Pure]\n/** DOC */",
        "/** DOC */\n// phpcs:ignore A.B",
        "/** DOC */\n/** @noinspection A */",
    ],
    "python": [
        "load(x,\n         y=1)\n\n    DOC",
        "K.load(x) -> int -- DOC",
        "y = load(x)\n\n    DOC",
        "load\n    ----\n    DOC",
        ".. deprecated:: 1.0\n        Use open.\n\n    DOC",
        "TODO: cache.\n\n    DOC",
    ],
    "ruby": [
        "##\n# DOC\n",
        "# DOC\n",
        "# DOC\n# rubocop:disable all",
        "# DOC\nsig(:final) { void }",
        "# DOC\nT::Sig::WithoutRuntime.sig { void }",
        "# call-seq:\n#   load(x) -> int\n#\n# DOC",
        "# :call-seq:\n#   load x\n#\n# DOC",
        "#--\n# Hidden text.\n#++\n# DOC",
        "# Public: DOC",
        "# @api private\n# DOC",
        "=begin\nDOC\n=end",
        "###########\n# DOC #\n###########",
    ],
    "rust": [
        '#[doc = r#"DOC"#]',
        '#[cfg_attr(all(a, b), doc = "DOC")]',
        '/// Reads a table\n#[inline]\n#[doc = " from disk."]',
        "#[inline]\n/// DOC",
        "/// DOC\n#[cfg(any(\n    a,\n))] // why\n\n/// More.",
        "/** DOC */",
    ],
    "typescript": [
        "/** DOC */\nload(x: 1): 1;\nload(x: 2): 2;",
        "/** DOC */\n@a()\n// why\n@b",
        "/** DOC */\n// @ts-expect-error",
    ],
}

UNDOCUMENTED = {
    "c": [
        "/* ==== Reading tables from disk ==== */",
        "/***********\n * Tables *\n ***********/",
        "/* Helper functions */",
        "/** @defgroup io Input and output\n * @{ */",
        "/** @} */",
        "/* Copyright (c) 2020 A. Person\n * You may use this. */",
        "// clang-format off",
        "// NOLINTBEGIN",
        "// MARK: - Tables",
        "// static int\n// old(int x)\n// {\n//     return x;\n// }",
        "// Reads the old table.\n// int old(int x) {\n//     return x;\n// }",
        "// #include <b.h>",
        "/** DOC */\n#define N 1",
        "int n; // The number of\n       // rows in the table.",
        "/* Used below */\nint load(int);\nint other(int);\n",
        "/* DOC */\n",
    ],
    "cpp": [
        "int n; ///< Rows.",
        "int n;\n///< Rows.",
        "int n; //!< Rows.",
        "/// DOC\nint load(char x);",
        "/// DOC\npublic:",
    ],
    "csharp": ["//// DOC", "// DOC", '/// <summary>\n///\n/// </summary>\n/// <param name="x"></param>', "/////////"],
    "go": [
        "//go:generate a b",
        "// nolint: errcheck",
        "//revive:disable:exported",
        "// #nosec G304",
        "// DOC\n\n//go:noinline",
        "/** DOC */\n",
        "// func old(x int) int {\n// \treturn x\n// }",
        "// x := load(1)",
    ],
    "java": ["/* DOC */", "/** */", "/**********/", "/** TODO Write this. */", "/////////"],
    "javascript": [
        "/* eslint no-var: 0,\n   semi: off */",
        "/* global a, b */",
        "// deno-lint-ignore no-var",
        "// oxlint-disable-next-line",
        "// prettier-ignore",
        "// $FlowFixMe[a]",
        "/* @__PURE__ */",
        "// #endregion",
        '/// <reference path="a.ts" />',
        "/** @license MIT */",
        "/** Called for a row.\n * @callback Visit\n * @param {Row} row */",
        "/** @typedef {Object} Row\n * @property {number} n */",
        "// FIXME: this fails for\n// Windows paths.\n// It should not.",
        "// const old = (x) => {\n//   // take one from it\n//   return x - 1;\n// };",
        "// console.log('in the old table')",
        "// export default load;",
    ],
    "php": ["// DOC", "/** @phpstan-ignore-next-line */", "/** @psalm-suppress A */"],
    "python": ["TODO: write this.", " "],
    "ruby": [
        "# :nodoc:",
        "# :reek:FeatureEnvy",
        "# standard:disable A/B",
        "#: (Integer) -> Integer",
        "# @rbs x: Integer",
        "# attr_reader :rows",
        "# if old?\n#   warn x\n# end",
        "# Tables\n",
        "# DOC\nprivate",
        "##########",
    ],
    "rust": ["//! DOC", "// DOC", "/*** DOC */", "#[doc(hidden)]", '#[doc(alias = "read")]', "/// ------"],
    "typescript": ["// tslint:disable-next-line", "// @ts-ignore: old hosts", "/** DOC */\nother(x: 1): 1;"],
}


@pytest.mark.parametrize(("language", "text"), rows(DOCUMENTED))
def test_the_documentation_is_found(language, text):
    source = FILES[language].format(text)
    assert documentation(language, source) == [(True, DOC)]
    assert documentation(language, source.replace("\n", "\r\n")) == [(True, DOC)]


@pytest.mark.parametrize(("language", "text"), rows(UNDOCUMENTED))
def test_other_comments_document_nothing(language, text):
    assert documentation(language, FILES[language].format(text)) == [(False, "")]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("java", "/** {@inheritDoc} It is cached. */"),
        ("java", "/** @return the table */"),
        ("csharp", "/// <inheritdoc/>"),
        ("php", "/** @inheritdoc */"),
        ("cpp", "/// \\copydoc Base::load"),
        ("go", "// Deprecated: use open."),
        ("rust", '#[doc = include_str!("a.md")]'),
        ("rust", "/// # Safety\n///\n/// The slot must exist."),
    ],
)
def test_documentation_may_have_no_summary(language, text):
    assert documentation(language, FILES[language].format(text)) == [(True, "")]


@pytest.mark.parametrize(
    "sentence",
    [
        "Copyright notices are kept.",
        "TODO items are read from the table.",
        "istanbul reports are merged.",
        "re-enable the timer",
        "export the table to disk",
        "region of the table that is read",
        "return the number of rows;",
        "global state is reset",
        "Calls load(x)",
        "load(x) reads a table",
        "Register callbacks",
        "true if x == 1",
        "function to read a table (slowly)",
        "default: on if there is a table",
    ],
)
def test_prose_that_looks_like_something_else_stays(sentence):
    for language in ("c", "go", "javascript"):
        assert documentation(language, FILES[language].format(f"// {sentence}")) == [(True, sentence)]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("ruby", "class K\n  # DOC\n  sig { void }\n  private memoize def load\n    1\n  end\nend"),
        ("rust", "fn load() {\n    //! DOC\n    a()\n}"),
        ("rust", "/// DOC\n\nfn load() { a() }"),
        ("cpp", "struct K {\n  int load() { return 1; } ///< DOC\n};"),
        (
            "cpp",
            "namespace n { struct K {\n/// DOC\nint load(Size n); }; }\nusing namespace n;\nint K::load(long) {}",
        ),
        ("cpp", "template <class T> struct K {\n/// DOC\nT& load(); };\ntemplate <class T> T& K<T>::load() { a(); }"),
        (
            "csharp",
            "partial class K {\n/// DOC\npartial void F(int x); }\npartial class K { partial void F(int y) {} }",
        ),
        ("java", "class K { public /** DOC */ void load() { a(); } }"),
    ],
)
def test_the_documentation_may_stand_elsewhere(language, source):
    assert documentation(language, source) == [(True, DOC)]


def test_a_definition_takes_the_comment_of_its_own_overload():
    source = """
        struct K {
          /// By number.
          int load(int x = 0);
          /// By name.
          int load(const std::string &name) const;
          int load(char);
        };
        struct L { int load(int x); };
        int K::load(const string& text) const { return 1; }
        int K::load(int slot) { return 1; }
        int K::load(char c) { return 1; }
        int L::load(int x) { return 1; }
    """
    assert [summary for _, summary in documentation("cpp", source)] == ["By name.", "By number.", "", ""]


def test_an_implementation_takes_the_docstring_of_an_overload():
    source = (
        '@overload\ndef load(x: int):\n    """DOC"""\n@overload\ndef load(x: str): ...\ndef load(x):\n    return x\n'
    )
    assert documentation("python", source)[-1] == (True, DOC)


@pytest.mark.parametrize(
    ("language", "source"),
    [
        (
            "python",
            'class K:\n @property\n def a(s):\n  "DOC"\n @a.deleter\n def a(s): 1\n @b.setter\n def b(s): 1',
        ),
        ("javascript", "class K {\n/** DOC */\nget a() { f() }\nset a(x) { f() }\nset b(x) { f() }\n}"),
    ],
)
def test_a_getter_documents_its_property_but_lends_no_summary(language, source):
    assert documentation(language, source) == [(True, DOC), (True, ""), (False, "")]


@pytest.mark.parametrize(
    "header", ["/** Helpers for tables. */\n", "// a.js - helpers for tables", "/* Tables.\n * Copyright 2020 A */"]
)
def test_a_file_header_documents_nothing(header):
    assert documentation("javascript", header + "\nfunction load() { a() }") == [(False, "")]
