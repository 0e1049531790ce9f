create virtual table tree using rtree_i32(id, start, end);
insert into tree select rowid, start, end from outage;
select count(*) from call c cross join tree o on o.start <= c.end and c.start <= o.end;
