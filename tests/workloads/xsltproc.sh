#!/bin/sh
# needs: xsltproc gawk
# xsltproc: load a large XML catalogue, group it with keys, sort it and write a new tree.
. "$(dirname "$0")/scratch.inc"

/usr/bin/gawk 'BEGIN {
  s = 1
  print "<catalogue>"
  for (i = 1; i <= 90000; i++) {
    s = s * 48271 % 2147483647
    printf "<book id=\"b%d\" author=\"a%d\" year=\"%d\">", i, s % 2003, 1900 + s % 120
    printf "<title>Volume %d of series %d</title><price>%d</price>", i, s % 811, s % 97
    printf "<tags><tag>t%d</tag><tag>t%d</tag></tags></book>\n", s % 13, s % 17
  }
  print "</catalogue>"
}' >catalogue.xml
cat >report.xsl <<'EOF'
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:key name="by-author" match="book" use="@author"/>
  <xsl:template match="/catalogue">
    <authors>
      <xsl:for-each select="book[generate-id() = generate-id(key('by-author', @author)[1])]">
        <xsl:sort select="@author"/>
        <author name="{@author}" total="{sum(key('by-author', @author)/price)}">
          <xsl:apply-templates select="key('by-author', @author)">
            <xsl:sort select="@year" data-type="number"/>
            <xsl:sort select="title"/>
          </xsl:apply-templates>
        </author>
      </xsl:for-each>
    </authors>
  </xsl:template>
  <xsl:template match="book">
    <entry ref="{concat(@id, '-', @year)}">
      <xsl:value-of select="translate(title, 'aeiou', 'AEIOU')"/>
      <xsl:copy-of select="tags"/>
    </entry>
  </xsl:template>
</xsl:stylesheet>
EOF
"$@" /usr/bin/xsltproc --nonet report.xsl catalogue.xml >out
cksum <out
