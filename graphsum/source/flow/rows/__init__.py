"""The facts about each language, under the name of its row in `languages.py`."""

from graphsum.source.flow.rows.c import C
from graphsum.source.flow.rows.csharp import CSHARP
from graphsum.source.flow.rows.go import GO
from graphsum.source.flow.rows.java import JAVA
from graphsum.source.flow.rows.javascript import JAVASCRIPT
from graphsum.source.flow.rows.php import PHP
from graphsum.source.flow.rows.python import PYTHON
from graphsum.source.flow.rows.ruby import RUBY
from graphsum.source.flow.rows.rust import RUST

FACTS = {
    "python": PYTHON,
    "java": JAVA,
    "javascript": JAVASCRIPT,
    "typescript": JAVASCRIPT,
    "go": GO,
    "ruby": RUBY,
    "php": PHP,
    "rust": RUST,
    "c": C,
    "cpp": C,
    "csharp": CSHARP,
}
