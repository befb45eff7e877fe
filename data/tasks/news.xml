<?xml version="1.0" encoding="UTF-8"?>
<!-- Articles with their pictures, attachments, following pages and related pages. -->
<task>
  <id>news</id>
  <autotime>60</autotime>
  <urlrules><deny>/sponsored/</deny></urlrules>
  <filters>
    <filter>
      <id>list</id>
      <in>https://example.org/news</in>
      <row><css>ul.news li</css></row>
      <keys>
        <key><id>url</id><css>a</css></key>
      </keys>
    </filter>
    <filter>
      <id>article</id>
      <in>list.url</in>
      <time>1</time>
      <keys>
        <key><id>title</id><field>title</field></key>
        <key><id>author</id><css>.byline</css><default/></key>
        <key>
          <id>body</id>
          <css>div.story</css>
          <crop><css>.advert</css></crop>
          <cascade>
            <images/>
            <attachments/>
            <media/>
            <page><css>a.next</css></page>
            <related><css>.see-also a</css></related>
          </cascade>
        </key>
      </keys>
    </filter>
  </filters>
  <database>
    <url>sqlite:///collected.db</url>
    <sqls>
      <sql>CREATE TABLE IF NOT EXISTS news (url TEXT, title TEXT, author TEXT, body TEXT, related TEXT)</sql>
      <sql>
        INSERT INTO news
        VALUES (${list.url}, ${article.title}, ${article.author}, ${article.body}, ${article.body.related})
      </sql>
    </sqls>
  </database>
  <hashcode>list.url</hashcode>
</task>
