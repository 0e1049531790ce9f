create index by_start on outage(start, end);
select count(*) from call c cross join outage o
  on o.start between c.start - (select max(end - start) from outage) and c.end and c.start <= o.end;
