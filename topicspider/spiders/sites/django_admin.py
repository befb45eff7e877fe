"""The objects in a Django site's admin, read signed in: give -a seeds=, -a login= and -a username= for yours."""

from topicspider.spiders.site import SiteSpider


class DjangoAdminSpider(SiteSpider):
    name = "django_admin"
    seeds = ["http://localhost:8000/admin/"]
    login = "http://localhost:8000/admin/login/"
    username = "reader"
    deny = [r"/add/", r"/history/", r"/password", r"/auth/", r"\?(?!p=|_changelist_filters=)"]
    keep = [r"/change/"]
    fields = {
        "title": "#content > h2",
        "text": "fieldset .readonly, fieldset textarea",
        "model": "//*[contains(@class, 'breadcrumbs')]//a[last()]",
    }
