<?xml version="1.0" encoding="UTF-8"?>
<!-- A whole topic crawl that publishes its kept pages. It also serves as `crawl topic -a publish=`. -->
<task>
  <id>comets</id>
  <autotime>0 7 * * mon</autotime>
  <keywords>comet, telescope</keywords>
  <seeds>https://example.org/</seeds>
  <max_pages>200</max_pages>
  <urlrules><deny>/print/</deny></urlrules>
  <database>
    <url>sqlite:///collected.db</url>
    <sqls>
      <sql>CREATE TABLE IF NOT EXISTS pages (url TEXT, title TEXT, author TEXT, body TEXT)</sql>
      <sql>INSERT INTO pages VALUES (${page.url}, ${page.title}, ${page.author}, ${page.text})</sql>
    </sqls>
  </database>
</task>
