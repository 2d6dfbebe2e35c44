"""The code that is read. Each package is fetched by name, from Debian 12 or from npm."""

from bundling.sources import Source

TYPESCRIPT = Source("typescript", "npm", "typescript@5.9.3", "Apache-2.0", ("package",))

PACKAGES = (
    Source("python", "python", "cpython", "PSF-2.0", exclude=("site-packages", "/test", "/lib2to3/tests")),
    Source("java", "apt-source", "jsoup", "MIT", ("*/src/main",)),
    Source("java", "apt-source", "libcommons-lang3-java", "Apache-2.0", ("*/src/main",)),
    Source("javascript", "npm", "eslint@10.17.0", "MIT", ("package/lib",)),
    Source("javascript", "npm", "mongoose@9.14.1", "MIT", ("package/lib",)),
    Source("typescript", "npm", "@lumino/widgets@2.11.0", "BSD-3-Clause", ("package/src",)),
    Source("typescript", "npm", "@radix-ui/themes@3.2.1", "MIT", ("package/src",)),
    Source("typescript", "npm", "rxjs@7.8.1", "Apache-2.0", ("package/src",)),
    Source("go", "apt", "golang-github-gin-gonic-gin-dev", "MIT"),
    Source("go", "apt", "golang-google-grpc-dev", "Apache-2.0"),
    Source("ruby", "apt", "ruby-activesupport", "MIT"),
    Source("ruby", "apt", "ruby-sequel", "MIT"),
    Source("php", "apt", "composer", "MIT"),
    Source("php", "apt", "php-twig", "BSD-3-Clause"),
    Source("rust", "apt", "librust-chrono-dev", "MIT or Apache-2.0"),
    Source("rust", "apt", "librust-tokio-dev", "MIT"),
    Source("c", "apt", "libglib2.0-dev", "LGPL-2.1", ("usr/include",)),
    Source("c", "apt", "linux-libc-dev", "GPL-2.0", ("usr/include",)),
    Source("c", "apt-source", "libgit2", "GPL-2.0 with linking exception", ("*/src", "*/include")),
    Source("c", "apt-source", "libuv1", "MIT", ("*/src", "*/include")),
    Source("c", "apt-source", "zlib", "Zlib"),
    Source("cpp", "apt", "libabsl-dev", "Apache-2.0", ("usr/include",)),
    Source("cpp", "apt", "libfmt-dev", "MIT", ("usr/include",)),
    Source("cpp", "apt", "libprotobuf-dev", "BSD-3-Clause", ("usr/include",)),
    Source("cpp", "apt-source", "leveldb", "BSD-3-Clause"),
    Source("csharp", "apt-source", "dnlib", "MIT"),
    Source("csharp", "apt-source", "newtonsoft-json", "MIT", ("*/Src/Newtonsoft.Json",)),
)
