<?xml version="1.0" encoding="UTF-8"?>
{% set origin = scheme ~ "://" ~ host %}
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ host[:16] if public else "inlink" }}</ShortName>
  <Description>Search the pages at {{ host }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ origin }}{{ address("/static/icon.svg") }}</Image>
  <Url type="text/html" method="get" template="{{ origin }}{{ address("/") }}?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ origin }}{{ address("/opensearch.json") }}?q={searchTerms}"/>
</OpenSearchDescription>
