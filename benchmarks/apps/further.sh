# DokuWiki (30 articles, 3 revisions each), and cgit's repository again in gitweb, Mercurial and Fossil.
R=$LAB/run; W=$LAB/www
up() { [ -f $R/$1.pid ] && kill -0 $(cat $R/$1.pid) 2>/dev/null; }
start() { local name=$1; shift; up $name || { setsid bash -c 'echo $$ > $0; exec "$@"' $R/$name.pid "$@" >$LAB/log/$name.log 2>&1 & }; }
if [ ! -f $LAB/further-filled ]; then
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends dokuwiki fossil libcgi-pm-perl mercurial
  D=$W/doku; rm -rf $D $W/hg $W/lib.fossil; mkdir -p $D/{pages,attic,media,media_attic,media_meta,meta,cache,index,locks,tmp,log}
  echo "<?php \$conf['savedir'] = '$D'; \$conf['updatecheck'] = 0; \$conf['indexdelay'] = 0;" > $D/local.php
  echo "<?php define('DOKU_CONF', '$D/');" > $D/first.php
  python3 - $LAB/mwdata/dump.xml $D <<'X'
import gzip, re, sys, os, xml.etree.ElementTree as xml
for page in xml.parse(sys.argv[1]).iterfind('.//{*}page'):
    name, changes = page.findtext('{*}title').lower().replace(' ', '_').replace('contents', 'start'), ''
    for at, text in enumerate(page.iterfind('.//{*}text')):
        text, when = re.sub(r'\[\[Category:.*', '', text.text), 1_700_000_000 + 86_400 * at + len(name)
        gzip.open(f'{sys.argv[2]}/attic/{name}.{when}.txt.gz', 'wt').write(text)
        changes += f'{when}\t127.0.0.1\t{"CE"[at > 0]}\t{name}\t\t\t\t{len(text)}\n'
    open(path := f'{sys.argv[2]}/pages/{name}.txt', 'w').write(text)
    os.utime(path, (when, when))
    open(f'{sys.argv[2]}/meta/{name}.changes', 'w').write(changes)
X
  hg --config extensions.convert= convert -q $W/repo $W/hg
  git -C $W/repo fast-export --all | fossil import --git -A lab $W/lib.fossil >/dev/null
  fossil user capabilities nobody gjorzh -R $W/lib.fossil >/dev/null  # by default it shows a crawler no links
  echo "\$projectroot = '$W/repo';" > $W/gitweb.conf
  touch $LAB/further-filled
fi
cat > $R/gitweb.conf <<X
user root; pid $R/gitweb.pid; error_log $LAB/log/nginx.log; events {}
http { access_log off; server { listen 127.0.77.9:$PORT; root /usr/share/gitweb;
  location = / { include /etc/nginx/fastcgi_params; fastcgi_param HTTP_HOST \$http_host; fastcgi_param GITWEB_CONFIG $W/gitweb.conf;
    fastcgi_param SCRIPT_FILENAME /usr/share/gitweb/gitweb.cgi; fastcgi_pass unix:$R/cgi.sock; } } }
X
up gitweb || nginx -e $LAB/log/nginx.log -c $R/gitweb.conf
start doku php -d opcache.enable_cli=1 -d allow_url_fopen=0 -d auto_prepend_file=$W/doku/first.php -S 127.0.77.8:$PORT -t /usr/share/dokuwiki
start hg hg -R $W/hg serve -a 127.0.77.10 -p $PORT
start fossil fossil server --nojail --localhost --port $((PORT + 1)) $W/lib.fossil
