"""The projects that the bundled model learns from, and those that it is validated on."""

from dataclasses import dataclass
from typing import Literal

Client = Literal["python", "installed", "npm-bundled", "npm", "apt", "apt-source"]


@dataclass(frozen=True)
class Source:
    """One project in one language.

    Attributes:
        package: What `client` knows it as.
        folders: Patterns for the folders to mine, under the unpacked package.
        exclude: Patterns as in a .gitignore.
    """

    language: str
    client: Client
    package: str
    licence: str
    folders: tuple[str, ...] = (".",)
    exclude: tuple[str, ...] = ()
    split: Literal["train", "valid"] = "train"

    @property
    def name(self) -> str:
        return self.package.rpartition("@")[0] or self.package


def _installed(package: str, licence: str, split: Literal["train", "valid"] = "train") -> Source:
    return Source("python", "installed", package, licence, exclude=("_vendor", "vendor", "_distutils"), split=split)


_JDK_MODULES = (
    "java.base", "java.logging", "java.management", "java.naming", "java.net.http", "java.prefs", "java.rmi",
    "java.security.*", "java.sql*", "java.xml*", "jdk.compiler", "jdk.httpserver", "jdk.javadoc", "jdk.jshell",
    "java.desktop/javax",
)  # fmt: skip

# The folders negotiator and did_you_mean are copies of repositories in CodeSearchNet's test set.
SOURCES = (
    Source("python", "python", "cpython", "PSF-2.0", exclude=("site-packages", "/test", "idle_test")),
    _installed("accelerate", "Apache-2.0"),
    _installed("aiohttp", "Apache-2.0"),
    _installed("anyio", "MIT"),
    _installed("click", "BSD-3-Clause"),
    _installed("fontTools", "MIT"),
    _installed("huggingface_hub", "Apache-2.0"),
    _installed("joblib", "BSD-3-Clause"),
    _installed("matplotlib", "PSF-based"),
    _installed("mypy", "MIT"),
    _installed("networkx", "BSD-3-Clause"),
    _installed("numba", "BSD-2-Clause"),
    _installed("numpy", "BSD-3-Clause"),
    _installed("PIL", "MIT-CMU"),
    _installed("pip", "MIT"),
    _installed("psutil", "BSD-3-Clause"),
    _installed("pydantic", "MIT"),
    _installed("_pytest", "MIT"),
    _installed("rich", "MIT"),
    _installed("setuptools", "MIT"),
    _installed("sympy", "BSD-3-Clause"),
    _installed("torch", "BSD-3-Clause"),
    _installed("torch_geometric", "MIT"),
    _installed("urllib3", "MIT"),
    _installed("fsspec", "BSD-3-Clause", "valid"),
    _installed("jinja2", "BSD-3-Clause", "valid"),
    _installed("requests", "Apache-2.0", "valid"),
    Source("java", "apt", "openjdk-17-source", "GPL-2.0 with Classpath exception", _JDK_MODULES),
    Source("java", "apt-source", "libspring-java", "Apache-2.0", ("*/spring-*/src/main/java",)),
    Source("java", "apt-source", "guava-libraries", "Apache-2.0", ("*/guava/src",)),
    Source("java", "apt-source", "libcommons-lang3-java", "Apache-2.0", ("*/src/main",)),
    Source("java", "apt-source", "jsoup", "MIT", ("*/src/main",), split="valid"),
    Source("java", "apt-source", "httpcomponents-client", "Apache-2.0", ("*/*/src/main",), split="valid"),
    Source("javascript", "npm-bundled", "npm", "Artistic-2.0; its modules ISC, MIT, BSD, Apache-2.0 or BlueOak",
           ("lib", "node_modules/*"), ("negotiator",)),
    Source("javascript", "npm", "google-closure-library@20230802.0.0", "Apache-2.0", ("package/closure",)),
    Source("javascript", "npm", "eslint@10.17.0", "MIT", ("package/lib",)),
    Source("javascript", "npm", "phaser@4.3.0", "MIT", ("package/src",)),
    Source("javascript", "npm", "mongoose@9.14.1", "MIT", ("package/lib",), split="valid"),
    Source("typescript", "apt-source", "node-typescript", "Apache-2.0", ("*/src",)),
    Source("typescript", "npm", "matrix-js-sdk@43.0.0", "Apache-2.0", ("package/src",)),
    Source("typescript", "npm", "maplibre-gl@6.23.1", "BSD-3-Clause", ("package/src",)),
    Source("typescript", "npm", "@fluidframework/tree@3.1.0", "MIT", ("package/src",)),
    Source("typescript", "npm", "@jupyterlab/services@7.6.6", "BSD-3-Clause", ("package/src",)),
    Source("typescript", "npm", "mongodb@7.8.0", "Apache-2.0", ("package/src",)),
    Source("typescript", "npm", "@lumino/widgets@2.11.0", "BSD-3-Clause", ("package/src",), split="valid"),
    Source("go", "apt", "golang-1.19-src", "BSD-3-Clause", ("usr/share/go-1.19/src",), ("testdata", "rewrite*.go")),
    Source("go", "apt", "golang-github-docker-docker-dev", "Apache-2.0", exclude=("vendor",)),
    Source("go", "apt", "golang-google-grpc-dev", "Apache-2.0"),
    Source("go", "apt", "golang-github-gin-gonic-gin-dev", "MIT", split="valid"),
    Source("go", "apt", "golang-github-spf13-cobra-dev", "Apache-2.0", split="valid"),
    Source("ruby", "apt", "libruby3.1", "Ruby or BSD-2-Clause", exclude=("did_you_mean*", "vendor")),
    Source("ruby", "apt-source", "rails", "MIT", ("*/act*/lib", "*/railties/lib")),
    Source("ruby", "apt", "ruby-sequel", "MIT"),
    Source("ruby", "apt", "puppet-agent", "Apache-2.0", exclude=("vendor",)),
    Source("ruby", "apt", "ruby-mongo", "Apache-2.0"),
    Source("ruby", "apt", "vagrant", "MIT"),
    Source("ruby", "apt", "yard", "MIT", exclude=("ruby_lex.rb",)),
    Source("ruby", "apt", "jekyll", "MIT", split="valid"),
    Source("ruby", "apt", "ruby-mail", "MIT", split="valid"),
    Source("php", "apt-source", "symfony", "MIT", ("*/src",), ("Tests", "ClassLoader")),
    Source("php", "apt-source", "php-laravel-framework", "MIT", ("*/src",)),
    Source("php", "apt", "php-doctrine-orm", "MIT"),
    Source("php", "apt", "php-doctrine-dbal", "MIT"),
    Source("php", "apt", "php-nesbot-carbon", "MIT", exclude=("Lang",)),
    Source("php", "apt", "php-phpseclib3", "MIT"),
    Source("php", "apt", "composer", "MIT", split="valid"),
    Source("php", "apt", "php-twig", "BSD-3-Clause", split="valid"),
    Source("rust", "apt", "rust-src", "MIT or Apache-2.0", ("usr/src/*/library",), ("stdarch",)),
    Source("rust", "apt", "librust-cargo-dev", "MIT or Apache-2.0"),
    Source("rust", "apt", "librust-tokio-dev", "MIT"),
    Source("rust", "apt", "librust-git2-dev", "MIT or Apache-2.0"),
    Source("rust", "apt-source", "rustc", "MIT or Apache-2.0", ("*/compiler",)),
    Source("rust", "apt", "librust-image-dev", "MIT"),
    Source("rust", "apt", "librust-openssl-dev", "Apache-2.0"),
    Source("rust", "apt", "librust-chrono-dev", "MIT or Apache-2.0", split="valid"),
    Source("c", "apt-source", "tor", "BSD-3-Clause", ("*/src",), ("/ext", "/trunnel")),
    Source("c", "apt-source", "sqlite3", "public domain", ("*/src", "*/ext")),
    Source("c", "apt-source", "postgresql-15", "PostgreSQL", ("*/src/backend", "*/src/bin"), ("snowball",)),
    Source("c", "apt-source", "libuv1", "MIT", ("*/src",), split="valid"),
    Source("cpp", "apt", "llvm-14-dev", "Apache-2.0 with LLVM exception", ("usr/include",)),
    Source("cpp", "apt", "libclang-14-dev", "Apache-2.0 with LLVM exception", ("usr/lib/llvm-14/include",)),
    Source("cpp", "installed", "torch", "BSD-3-Clause", ("include/c10", "include/torch", "include/ATen/core")),
    Source("cpp", "apt-source", "botan", "BSD-2-Clause", ("*/src/lib",)),
    Source("cpp", "apt-source", "ogre-1.12", "MIT", ("*/OgreMain", "*/Components")),
    Source("cpp", "apt", "libpcl-dev", "BSD-3-Clause", ("usr/include",), ("3rdparty",)),
    Source("cpp", "apt", "libabsl-dev", "Apache-2.0", split="valid"),
    Source("csharp", "apt-source", "dnlib", "MIT"),
    Source("csharp", "apt-source", "newtonsoft-json", "MIT"),
    Source("csharp", "apt-source", "nunit", "Zlib"),
    Source("csharp", "apt-source", "mono", "MIT", ("*/external/corefx/src/System.*/src",)),
    Source("csharp", "apt-source", "opentk", "MIT", ("*/Source/OpenTK",), ("/Graphics/ES*", "/Graphics/OpenGL*")),
    Source("csharp", "apt-source", "protobuf", "BSD-3-Clause", ("*/csharp/src/Google.Protobuf",), split="valid"),
)  # fmt: skip
