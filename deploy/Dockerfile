# A scrapyd node with topicspider's dependencies. The project itself arrives with scrapyd-deploy.
FROM python:3.13-slim
COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt "scrapyd>=1.6" "setuptools<81" "psycopg[binary]>=3.2.1" "pymysql>=1.2" \
    && useradd --create-home node
USER node
WORKDIR /home/node
COPY deploy/scrapyd.conf deploy/waiting_launcher.py /etc/scrapyd/
ENV SCRAPYD_BIND_ADDRESS=0.0.0.0 PYTHONPATH=/etc/scrapyd
EXPOSE 6800
CMD ["scrapyd", "--pidfile="]
