<?xml version="1.0" encoding="UTF-8"?>
<!-- A list over several pages, and one detail page for each of its rows. -->
<task>
  <id>shop</id>
  <autotime>06:30</autotime>
  <filters>
    <filter>
      <id>list</id>
      <in>https://example.org/list/0</in>
      <page><count>2</count><css>a.next</css></page>
      <keys>
        <key><id>url</id><css>li a</css></key>
        <key><id>price</id><css>li b</css></key>
      </keys>
    </filter>
    <filter>
      <id>item</id>
      <in>list.url</in>
      <time>1</time>
      <keys>
        <key><id>title</id><start><![CDATA[<h1>]]></start><end><![CDATA[</h1>]]></end></key>
      </keys>
    </filter>
  </filters>
  <database>
    <url>sqlite:///collected.db</url>
    <sqls>
      <sql>CREATE TABLE IF NOT EXISTS goods (url TEXT, price TEXT, title TEXT)</sql>
      <sql>INSERT INTO goods VALUES (${list.url}, ${list.price}, ${item.title})</sql>
    </sqls>
  </database>
</task>
