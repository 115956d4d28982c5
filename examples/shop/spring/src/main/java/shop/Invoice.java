package shop;

import dev.tickmint.spring.GeneratedInvoiceNumber;
import dev.tickmint.spring.SnowflakeId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity(name = "shop_invoice")
public class Invoice {
  @Id @SnowflakeId public Long id;

  @GeneratedInvoiceNumber(format = "INV-{YYYY}-{serial:6}")
  public String number;

  long orderId;
}
