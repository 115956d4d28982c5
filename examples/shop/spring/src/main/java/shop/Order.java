package shop;

import dev.tickmint.spring.GeneratedOrderNumber;
import dev.tickmint.spring.SnowflakeId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;

@Entity(name = "shop_order")
public class Order {
  @Id @SnowflakeId public Long id;

  @GeneratedOrderNumber(fields = "shop=1")
  public String number;

  public String customer;
  public int totalCents;
  Instant createdAt = Instant.now();
}
