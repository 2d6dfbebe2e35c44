from setuptools import find_packages, setup

# The configs lie at the top of the repository, and are installed inside the package.
setup(packages=[*find_packages(include=["graphsum*"]), "graphsum.configs"], package_dir={"graphsum.configs": "configs"})
