<?xml version="1.0" encoding="UTF-8"?>
<!-- A filter class and a publisher class of your own: see stock_classes.py. -->
<task>
  <id>stock</id>
  <filters>
    <filter>
      <id>api</id>
      <in>https://example.org/stock.json</in>
      <class>stock_classes.JsonItems</class>
      <keys>
        <key><id>name</id></key>
        <key><id>count</id></key>
      </keys>
    </filter>
  </filters>
  <database>
    <class>stock_classes.JsonLines</class>
    <url>stock.jsonl</url>
  </database>
</task>
