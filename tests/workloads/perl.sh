#!/bin/sh
# needs: perl
# Perl: parse log lines into nested hashes, expire old visits, sort and report.
. "$(dirname "$0")/scratch.inc"

cat >main.pl <<'EOF'
use strict;
use warnings;
use Digest::MD5;

my $seed = 1;
sub rnd { $seed = $seed * 48271 % 2147483647; return $seed % $_[0] }

my $md5 = Digest::MD5->new;
my (%visits, %pages);
for my $n (1 .. 240_000) {
    my $line = sprintf '10.%d.%d.%d "GET /shop/%d/item?id=%d&ref=%s" %d',
        rnd(4), rnd(128), rnd(128), rnd(300), rnd(100_000), 'x' x rnd(120), rnd(9000);
    my ($ip, $path, $query, $bytes) = $line =~ /^(\S+) "GET ([^?]+)\?([^"]*)" (\d+)$/
        or die "no match: $line";
    my %args = map { split /=/, $_, 2 } split /&/, $query;
    push @{ $visits{$ip} }, { path => $path, args => \%args, bytes => $bytes };
    $pages{$path}{$ip} += $bytes;
    next if $n % 80_000;
    for my $key (sort keys %visits) {
        next if rnd(3);
        $md5->add(join ',', map { "$_->{path}:$_->{args}{id}" } @{ delete $visits{$key} });
    }
}
$md5->add($_, scalar keys %{ $pages{$_} }) for sort keys %pages;
print scalar(keys %visits), ' ', $md5->hexdigest, "\n";
EOF
export PERL_HASH_SEED=1
"$@" /usr/bin/perl main.pl
