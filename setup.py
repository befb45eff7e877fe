"""Lists the packages, with `data/` among them. scrapyd-deploy also builds its egg from this file."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["topicspider*"]), "topicspider.data"],
    package_dir={"topicspider.data": "data"},
    package_data={"": ["**/*"]},
    exclude_package_data={"": ["*.pyc", "__pycache__/*"]},
    include_package_data=False,
)
