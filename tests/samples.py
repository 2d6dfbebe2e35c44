"""One small file in each language: a documented `addUp`, and then an undocumented `other`."""

from graphsum.datasets.splits import load_files, split_corpus
from graphsum.examples import TextConfig

SUMMARY = "Adds the secret numbers."

# The file's name, the qualified name of addUp, and the text.
FILES = {
    "python": ("a.py", "Box.addUp", '''\
class Box:
    @cached
    def addUp(self, a, b):
        # secret remark
        """Adds the secret
        numbers. More."""
        total = a + b  # secret
        return total

    def other(self):
        return 1
'''),
    "java": ("A.java", "Box.addUp", """\
abstract class Box {
    /**
     * Adds the secret {@code numbers}. More.
     * @param a one
     */
    @Cached
    int addUp(int a, int b) {
        int total = a + b; // secret
        return total;
    }
    abstract void declared();
    int other() { return 1; }
}
"""),
    "javascript": ("a.js", "addUp", """\
/** Adds the secret numbers. */
// eslint-disable-next-line
export const addUp = (a, b) => {
  const total = a + b; /* secret */
  return total;
};
Box.prototype.other = function () { return [1].map(x => x); };
"""),
    "typescript": ("a.ts", "Box.addUp", """\
interface Shape { declared(): void }
class Box {
  /** Adds the secret numbers. */
  @cached()
  private addUp(a: number, b: number): number {
    const total = a + b; // secret
    return total;
  }
  other = () => 1;
}
"""),
    "go": ("a.go", "Box.addUp", """\
package box

// Adds the secret
// numbers. More.
//go:noinline
func (x *Box) addUp(a, b int) int {
	total := a + b // secret
	return total
}

// Not about other.

func other() int { return 1 }
"""),
    "ruby": ("a.rb", "Shop.Box.addUp", """\
module Shop
  class Box
    # Adds the secret +numbers+.
    def addUp(a, b)
      # secret
      total = a + b
      total
    end

    def self.other
      1
    end
  end
end
"""),
    "php": ("a.php", "Box.addUp", """\
<?php
class Box {
    /** Adds the secret numbers. */
    public function addUp($a, $b) {
        $total = $a + $b; # secret
        return $total;
    }
    function other() { return 1; }
}
"""),
    "rust": ("a.rs", "Box.addUp", """\
impl<T> Sum for Box<T> {
    /// Adds the secret `numbers`.
    #[inline]
    fn addUp(&self, a: i32, b: i32) -> i32 {
        #![doc = "secret"]
        let total = a + b; // secret
        total
    }
    fn other() -> i32 { 1 }
}
"""),
    "c": ("a.c", "addUp", """\
int declared(void);
/* Adds the secret numbers. */
static int *addUp(int a, int b)
{
#define ONE 1 // secret
    int total = a + b;
    return total;
}
int limit; /* not about other */
int other(void) { return 1; }
"""),
    "cpp": ("a.cpp", "shop.Box.addUp", """\
namespace shop {
/// \\brief Adds the secret numbers.
template <class T>
T& Box<T>::addUp(T a, T b) const {
    auto total = a + b; // secret
    return total;
}
struct Other { Other() = default; int other() { return 1; } };
}
"""),
    "csharp": ("A.cs", "Shop.Box.addUp", """\
using System;
namespace Shop {
class Box {
    /// <summary>
    /// Adds the secret <paramref name="numbers"/>.
    /// </summary>
    [Cached]
    public int addUp(int a, int b) {
        var total = a + b; // secret
        return total;
    }
    int other() => 1;
}
}
"""),
}  # fmt: skip


def load_split(config, preprocessing, split):
    """A split as a new run would have it."""
    dataset = load_files(config, preprocessing, split, TextConfig())
    return dataset[split_corpus(dataset, config)[split]] if config.corpus else dataset
