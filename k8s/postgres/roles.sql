-- Runs once, on an empty server. The apps own their database, and are no superuser.
\getenv rookery_password ROOKERY_DATABASE_PASSWORD
\getenv monitor_password MONITOR_DATABASE_PASSWORD

CREATE ROLE rookery LOGIN PASSWORD :'rookery_password';
CREATE DATABASE rookery OWNER rookery;

-- Grafana's. The migrations grant it what it may read.
CREATE ROLE rookery_monitor LOGIN PASSWORD :'monitor_password';
